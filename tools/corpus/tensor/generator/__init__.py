"""The parts of ../generate.py: what cases are made of, and a module for each family of instructions."""
