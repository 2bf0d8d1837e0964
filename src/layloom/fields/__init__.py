"""The field schema; pages as arrays; masks."""
