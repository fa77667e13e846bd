"""Text and JSON that the front ends share. Memory is data: nothing in it can pass for our own words."""
