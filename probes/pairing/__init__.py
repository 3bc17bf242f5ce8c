"""Page alignment and masking, which make two files' answers comparable page by page.

Both run in a worker before the domains' judges, which therefore need to know of neither.
"""
