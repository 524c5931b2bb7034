"""Defaults that several steps share."""

SEED = 0
TASK_NAME = "label"
PROJECT_SUFFIX = ".annotool"
