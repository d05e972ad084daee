"""Moved to `core.decoding`."""

from polscale.core.decoding import decode as decode
from polscale.core.decoding import read_text as read_text
