"""Certificates and their checker. It imports only `data`, and searches for nothing, so it can be audited alone."""
