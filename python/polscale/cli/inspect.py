"""polscale inspect"""

from polscale.api.inspect import inspect as dry_run
from polscale.cli.command import command

inspect = command("inspect", dry_run)
