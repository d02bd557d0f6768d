"""Generates an Nsight Systems export."""

import sqlite3
from pathlib import Path

from .workload import OPS, OPS_PER_STEP, STEP_US

PROCESS = (1 << 48) | (4242 << 24)
THREAD = PROCESS | 4242
SCHEMA = """
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
CREATE TABLE META_DATA_EXPORT (name TEXT, value TEXT);
CREATE TABLE TARGET_INFO_GPU (id INT, name TEXT, busLocation TEXT, totalMemory INT,
  memoryBandwidth INT, smCount INT, chipName TEXT, cuDevice INT, computeMajor INT,
  computeMinor INT);
CREATE TABLE NVTX_EVENTS (start INT, end INT, eventType INT, text TEXT, textId INT, globalTid INT,
  domainId INT, endGlobalTid INT);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INT, end INT, eventClass INT, globalTid INT,
  correlationId INT, nameId INT);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INT, end INT, correlationId INT, globalPid INT,
  demangledName INT, shortName INT, deviceId INT DEFAULT 0, contextId INT DEFAULT 1,
  streamId INT DEFAULT 7, registersPerThread INT DEFAULT 32, gridX INT DEFAULT 256,
  gridY INT DEFAULT 1, gridZ INT DEFAULT 1, blockX INT DEFAULT 128, blockY INT DEFAULT 1,
  blockZ INT DEFAULT 1, staticSharedMemory INT DEFAULT 0, dynamicSharedMemory INT DEFAULT 0);
INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_PRODUCT_NAME', 'NVIDIA Nsight Systems');
INSERT INTO TARGET_INFO_GPU VALUES
  (0, 'NVIDIA A100-SXM4-40GB', '0000:07:00.0', 42949672960, 1555000000000, 108, 'GA100', 0, 8, 0);
"""


def make_export(path: Path, kernels: int) -> None:
    names = dict.fromkeys(["cudaLaunchKernel_v7000", *(op.kernel for op in OPS)])
    ids = {name: number for number, name in enumerate(names)}
    database = sqlite3.connect(path)
    database.executescript(SCHEMA)
    database.executemany("INSERT INTO StringIds VALUES (?, ?)", enumerate(names))
    add_range = f"INSERT INTO NVTX_EVENTS VALUES (?, ?, 59, ?, NULL, {THREAD}, 0, NULL)"
    for step in range(max(1, kernels // OPS_PER_STEP)):
        begin = 1000 * step * STEP_US
        database.execute(add_range, (begin, begin + 1000 * (STEP_US - 10), f"step {step}"))
        for number, op in enumerate(OPS, step * OPS_PER_STEP + 1):
            start, kernel_start = begin + 1000 * op.start, begin + 1000 * op.kernel_start
            database.execute(add_range, (start, start + 1000 * op.dur, f"layer_{op.width}"))
            database.execute(
                "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (?, ?, 0, ?, ?, 0)",
                (start + 6000, start + 12_000, THREAD, number),
            )
            database.execute(
                "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, correlationId, globalPid,"
                " demangledName, shortName) VALUES (?1, ?2, ?3, ?4, ?5, ?5)",
                (
                    kernel_start,
                    kernel_start + 1000 * op.kernel_dur,
                    number,
                    PROCESS,
                    ids[op.kernel],
                ),
            )
    database.commit()
    database.close()
