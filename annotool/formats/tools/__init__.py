"""Other annotation tools' exports, and the column files of shared tasks."""
