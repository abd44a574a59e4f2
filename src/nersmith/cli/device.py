"""Fail, and say why, if a GPU cannot be used."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--gpu-id", type=int, default=0, help="-1 is the CPU (default: 0)")


def run(options: argparse.Namespace) -> None:
    if options.gpu_id >= 0:
        from nersmith.cli import console
        from nersmith.training.device import select_device

        select_device(options.gpu_id)
        console.good(f"GPU {options.gpu_id} can be used")
