"""One-key answers. On a terminal no Enter is needed; from a pipe, each line is an answer."""

import sys

import click

QUIT = "q"


def choose(prompt: str, keys: str) -> str:
    """One of `keys`, or QUIT when input ends."""
    click.echo(f"{prompt} ", nl=False)
    while True:
        try:
            typed = click.getchar() if sys.stdin.isatty() else _first_letter(sys.stdin.readline())
        except (EOFError, KeyboardInterrupt):
            typed = QUIT
        if len(key := typed.lower()) == 1 and key in keys + QUIT:
            click.echo(key)
            return key


def _first_letter(line: str) -> str:
    return line.strip()[:1] if line else QUIT


def ask_line(prompt: str) -> str:
    click.echo(f"{prompt} ", nl=False)
    answer = sys.stdin.readline().strip()
    if not sys.stdin.isatty():
        click.echo()
    return answer
