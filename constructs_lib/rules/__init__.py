"""Checks across a configuration, one topic a module; `engine` says how to add one. No jsii here."""

from constructs_lib.rules.engine import all_rules, check, check_files, require_valid

__all__ = ["all_rules", "check", "check_files", "require_valid"]
