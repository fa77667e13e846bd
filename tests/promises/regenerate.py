"""Adds new interfaces to the snapshot, and rewrites the reference pages. It never removes a promise."""

from surfaces import SNAPSHOT, interfaces, reference_pages

promised = set(SNAPSHOT.read_text().splitlines())
SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(promised | interfaces())))
for path, text in reference_pages():
    path.write_text(text, encoding="utf-8")
