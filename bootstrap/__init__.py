"""The steps of run.py.

They run before anything is installed, under any Python from 3.6 on. So they use only the standard library
of 3.6, and quote the annotations that it cannot evaluate.
"""
