"""A dry run of a fit's preprocessing: `polscale inspect`."""

from polscale.api.inspect.dry_run import inspect
from polscale.api.inspect.result import Inspection

__all__ = ["Inspection", "inspect"]
