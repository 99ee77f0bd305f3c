"""Times the lookup and the correction on the shapes, types and files that users bring.

Each result is checked, and each job's cases are listed worst first. A target is for the worst.
"""
