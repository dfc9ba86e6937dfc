"""Asking a question on the command line, and asking DuckDB the same."""

import json

import duckdb
from typer.testing import CliRunner

from rngc_io.output.schemas import SCHEMAS
from rngc_jobs.cli.app import app


def said(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def prose(*arguments):
    """Without the breaks of its lines."""
    return " ".join(said(*arguments).split())


def answered(*arguments):
    return json.loads(said(*arguments, "--json"))


def listed(text, heading):
    block = next(block for block in text.split("\n\n") if block.startswith(heading))
    return [line.split() for line in block.splitlines()[2:]]


def sql(out, query):
    with duckdb.connect() as db:
        for table in SCHEMAS:
            db.read_parquet(f"{out}/{table}/*/*.parquet", hive_partitioning=True).create_view(table)
        return db.sql(query).fetchall()


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]
