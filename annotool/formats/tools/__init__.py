"""Other annotation tools' exports, and the column files of shared tasks."""

from annotool.formats.tools.brat import BRAT
from annotool.formats.tools.conll import CONLL
from annotool.formats.tools.doccano import DOCCANO
from annotool.formats.tools.label_studio import LABEL_STUDIO
from annotool.formats.tools.lines import LINES
from annotool.formats.tools.mturk import MTURK
from annotool.formats.tools.prodigy import PRODIGY
from annotool.formats.tools.qrels import QRELS
from annotool.formats.tools.webanno import WEBANNO

# A file is of the first format that recognises it, so those with the surest signs come first.
TOOLS = (BRAT, WEBANNO, LABEL_STUDIO, PRODIGY, DOCCANO, MTURK, QRELS, CONLL, LINES)
