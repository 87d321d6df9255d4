"""Test and build fire-scene benchmarks for multimodal models."""

import argparse

from firesight.cli.scene import author, convert, evaluate, probe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    jobs = parser.add_subparsers(required=True, metavar="JOB")
    for name, (declare, job) in (evaluate.JOBS | author.JOBS | probe.JOBS | convert.JOBS).items():
        subparser = jobs.add_parser(name, help=job.__doc__, description=job.__doc__)
        subparser.set_defaults(job=job)
        declare(subparser)


def run(options: argparse.Namespace) -> int:
    status: int = options.job(options)
    return status
