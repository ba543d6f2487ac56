"""What the data are, what a certificate claims about them, and the check of that claim.

Nothing here imports the rest of Novikoff or searches for anything, so this package can be audited alone.
"""
