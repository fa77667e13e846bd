"""A first `project.md`, from the manifests at the top of the repository."""

import re
from contextlib import suppress
from pathlib import Path

from devcontext.errors import UnreadableFile
from devcontext.records.text import decode

# A manifest's name, its language, and the frameworks and tools worth naming when it mentions them.
_PYTHON = "Python", "Django Flask FastAPI SQLAlchemy Celery pytest"
_JVM = "Java or Kotlin", "Spring Quarkus Android JUnit"
_MANIFESTS = {
    "pyproject.toml": _PYTHON,
    "requirements.txt": _PYTHON,
    "setup.py": _PYTHON,
    "package.json": ("JavaScript", "React Vue Svelte Angular Next Express NestJS Vite Jest Vitest Playwright"),
    "tsconfig.json": ("TypeScript", ""),
    "go.mod": ("Go", "Gin gRPC Cobra"),
    "Cargo.toml": ("Rust", "Tokio Axum Actix"),
    "pom.xml": _JVM,
    "build.gradle*": _JVM,
    "Gemfile": ("Ruby", "Rails Sinatra RSpec"),
    "composer.json": ("PHP", "Laravel Symfony PHPUnit"),
    "*.csproj": ("C#", ""),
    "*.sln": ("C#", ""),
    "CMakeLists.txt": ("C or C++", ""),
    "Package.swift": ("Swift", ""),
    "mix.exs": ("Elixir", "Phoenix"),
    "pubspec.yaml": ("Dart", "Flutter"),
    "Dockerfile": ("Docker", ""),
    "*.tf": ("Terraform", ""),
}
_GENERATED = ("node_modules", "target", "dist", "build", "venv", "vendor", "__pycache__")
_MOST_FOLDERS = 12
_MOST_BYTES = 200_000


def detect(root: Path) -> list[str]:
    found: dict[str, None] = {}
    for pattern, (language, tools) in _MANIFESTS.items():
        for path in sorted(root.glob(pattern)):
            if path.is_file() and not path.is_symlink():
                with suppress(OSError, UnreadableFile), open(path, "rb") as file:
                    words = set(re.findall(r"[a-z]+", decode(file.read(_MOST_BYTES)).lower()))
                    found |= dict.fromkeys([language, *(tool for tool in tools.split() if tool.lower() in words)])
    return list(found)


def describe(root: Path) -> str:
    folders = [path.name for path in root.iterdir() if path.is_dir() and path.name[0] != "."]
    layout = [f"{name}/" for name in sorted(folders) if name not in _GENERATED and name.isprintable()]
    facts = {"Stack": detect(root), "Folders": layout[:_MOST_FOLDERS]}
    lines = [f"- {name}: {', '.join(values)}\n" for name, values in facts.items() if values]
    return f"# {root.name}\n" + "\n" * bool(lines) + "".join(lines)
