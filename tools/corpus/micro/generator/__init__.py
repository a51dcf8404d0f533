"""The parts of ../generate.py: a module for each part of the GPU."""
