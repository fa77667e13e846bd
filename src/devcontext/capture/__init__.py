"""Learns from finished work. Everything that it produces is a candidate in the local queue."""
