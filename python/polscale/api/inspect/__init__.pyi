from .dry_run import inspect as inspect
from .result import Inspection as Inspection
