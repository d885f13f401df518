"""The device, and the few things that the renderer asks of wgpu. Every transfer and dispatch is counted here."""

import functools
import os
import struct
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import wgpu

from inkplane.errors import InkplaneError
from inkplane.gpu.programs import GROUP, PIPELINES, source_of

# WebGPU's defaults, which every adapter offers. Asking for no more means that what runs on one card runs on all.
DEFAULT_LIMITS = {
    "max-buffer-size": 256 * 2**20,
    "max-storage-buffer-binding-size": 128 * 2**20,
    "max-uniform-buffer-binding-size": 64 * 2**10,
    "max-storage-buffers-per-shader-stage": 8,
    "max-storage-textures-per-shader-stage": 4,
    "max-texture-dimension-2d": 8192,
    "max-texture-array-layers": 256,
    "max-compute-workgroups-per-dimension": 65535,
    "max-compute-invocations-per-workgroup": 256,
    "max-compute-workgroup-size-x": 256,
    "max-compute-workgroup-storage-size": 16 * 2**10,
}
FORKED = "the GPU was opened before this process forked; spawn the worker, or use the CPU"
_STORAGE = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC | wgpu.BufferUsage.COPY_DST
_UNIFORM = wgpu.BufferUsage.UNIFORM | wgpu.BufferUsage.COPY_DST
_BACKENDS = "Vulkan", "Metal"
_MOST_UNFINISHED = 64  # submissions; each may hold on to memory for its uploads


def best_adapter() -> Any:
    """Give the fastest with Vulkan or Metal, or else InkplaneError.

    DirectX 12's default compiler rejects the shaders.
    """
    try:
        adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
        if adapter.info["backend_type"] in _BACKENDS:
            return adapter
        usable = [each for each in wgpu.gpu.enumerate_adapters_sync() if each.info["backend_type"] in _BACKENDS]
    except (RuntimeError, ValueError) as error:
        raise InkplaneError(f"no GPU adapter was found ({error})") from None
    if not usable:
        raise InkplaneError(f"the only GPU adapter, {adapter.summary}, has no Vulkan or Metal driver")
    return min(usable, key=lambda each: (is_software(each), each.info["adapter_type"] != "DiscreteGPU"))


def is_software(adapter: Any) -> bool:
    """Is it a driver that runs on the CPU?"""
    return adapter.info["adapter_type"] == "CPU"


class Device:
    """An open adapter with its pipelines. Use it only inside `working`."""

    def __init__(self, adapter: Any, limits: dict[str, int]) -> None:
        self.adapter, self.limits = adapter, limits
        self.binding_bytes = limits["max-storage-buffer-binding-size"]
        self.workgroups = limits["max-compute-workgroups-per-dimension"]
        self.counts: Counter[str] = Counter()  # "bytes uploaded", "dispatches" and "read-backs"
        self._process, self._lock = os.getpid(), threading.RLock()
        try:
            self.raw = adapter.request_device_sync(required_limits=limits)
        except (RuntimeError, wgpu.GPUError) as error:
            raise InkplaneError(f"{adapter.summary} cannot be opened: {error}") from None
        self._encoder: Any = None
        self._unfinished = 0
        self.constant = functools.lru_cache(maxsize=1024)(self._constant)
        self.module = functools.cache(self._module)
        self._pipeline = functools.cache(self._make_pipeline)
        # A software driver pays for every line of a shader, used or not, and compiles in its first dispatch anyway.
        self.compiles_on_demand = is_software(adapter)
        with self.working():
            for kernel, features in [] if self.compiles_on_demand else PIPELINES:
                self._pipeline(kernel, features)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Hold the device for one thread. What the block recorded is submitted when it ends."""
        if os.getpid() != self._process:
            raise InkplaneError(FORKED)
        with self._lock:
            try:
                try:
                    yield
                finally:
                    self.submit()
            except wgpu.GPUError as error:
                raise InkplaneError(f"{self.adapter.summary}: {' '.join(str(error).split())}") from error

    @property
    def encoder(self) -> Any:
        self._encoder = self._encoder or self.raw.create_command_encoder()
        return self._encoder

    def submit(self) -> None:
        """Hand the device what has been recorded so far."""
        encoder, self._encoder = self._encoder, None
        if encoder:
            self.raw.queue.submit([encoder.finish()])
            self._unfinished += 1
            if self._unfinished >= _MOST_UNFINISHED:
                self.wait()

    def wait(self) -> None:
        """Submit, and wait until the device has finished."""
        self._unfinished = 0
        self.submit()
        self.raw.queue.on_submitted_work_done_sync()

    def buffer(self, size: int, uniform: bool = False) -> Any:
        return self.raw.create_buffer(size=max(-(-size // 16) * 16, 64), usage=_UNIFORM if uniform else _STORAGE)

    def upload(self, buffer: Any, offset: int, data: Any) -> None:
        """Write data into a buffer, after all that has been recorded."""
        self.submit()  # a write takes effect before anything not yet submitted
        self.counts["bytes uploaded"] += memoryview(data).nbytes
        self.raw.queue.write_buffer(buffer, offset, data)

    def read_back(self, buffer: Any, size: int) -> memoryview:
        """Give the first bytes of a buffer, once all that has been recorded is done."""
        self.submit()
        self.counts["read-backs"] += 1
        return self.raw.queue.read_buffer(buffer, 0, size)

    def bind(self, pipeline: Any, resources: dict[int, Any]) -> Any:
        entries = [
            {"binding": binding, "resource": {"buffer": each} if isinstance(each, wgpu.GPUBuffer) else each}
            for binding, each in resources.items()
        ]
        return self.raw.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)

    def dispatch(
        self, kernel: str, workgroups: int, resources: dict[int, Any], features: frozenset[str] = frozenset()
    ) -> None:
        """Record one run of a shader.

        `kernel` is "module.entry_point". It has code for strokes and these `features`.
        """
        pipeline = self._pipeline(kernel, features)
        bindings = self.bind(pipeline, resources)
        self.counts["dispatches"] += 1
        compute = self.encoder.begin_compute_pass()
        compute.set_pipeline(pipeline)
        compute.set_bind_group(0, bindings)
        compute.dispatch_workgroups(workgroups)
        compute.end()

    def for_each(self, kernel: str, count: int, resources: dict[int, Any]) -> None:
        """Dispatch a kernel whose threads stride over `count` things."""
        self.dispatch(kernel, min(-(-count // GROUP), self.workgroups), resources)

    def _constant(self, *words: int) -> Any:
        """A uniform buffer that holds these u32 for good, so that it is uploaded only once."""
        buffer = self.buffer(4 * len(words), uniform=True)
        self.counts["bytes uploaded"] += 4 * len(words)
        self.raw.queue.write_buffer(buffer, 0, struct.pack(f"<{len(words)}I", *words))
        return buffer

    def _module(self, name: str, features: frozenset[str]) -> Any:
        return self.raw.create_shader_module(code=source_of(name, features))

    def _make_pipeline(self, kernel: str, features: frozenset[str]) -> Any:
        name, entry_point = kernel.split(".")
        compute = {"module": self.module(name, features), "entry_point": entry_point}
        return self.raw.create_compute_pipeline(layout="auto", compute=compute)


class GrowingBuffer:
    """A storage buffer that is appended to, or reused as scratch."""

    def __init__(self, device: Device) -> None:
        self._device, self.used = device, 0
        self.buffer = device.buffer(0)

    def reserve(self, size: int) -> Any:
        """Give the buffer, grown to at least this size with its contents kept."""
        if size > self.buffer.size:
            device = self._device
            larger = device.buffer(max(size, min(2 * self.used, device.binding_bytes)))
            if self.used:
                device.encoder.copy_buffer_to_buffer(self.buffer, 0, larger, 0, self.used)
            self.buffer = larger
        return self.buffer

    def append(self, data: Any) -> None:
        """Upload data after what the buffer holds."""
        if size := memoryview(data).nbytes:
            self._device.upload(self.reserve(self.used + size), self.used, data)
            self.used += size
