"""Showing a GPU surface in a window with no read-back."""

from typing import Any

import wgpu

from inkplane.gpu.context import Context
from inkplane.images.texture import Texture

_PLAIN_FORMATS = "bgra8unorm", "rgba8unorm"  # the pixels are sRGB already, and must not be encoded again


class GpuScreen:
    """Raises wgpu's RuntimeError or ValueError if the adapter cannot present to the window."""

    def __init__(self, context: Context, window: dict[str, Any]) -> None:
        self._context, device = context, context.device
        with device.working():
            self._canvas = wgpu.gpu.get_canvas_context({"method": "screen", "vsync": False, **window})
            plain = self._canvas.get_preferred_format(device.adapter).removesuffix("-srgb")
            if plain not in _PLAIN_FORMATS:
                raise ValueError(f"the window wants {plain}")
            self._canvas.set_physical_size(1, 1)
            self._canvas.configure(device=device.raw, format=plain)
            module = device.module("present", frozenset())
            self._pipeline = device.raw.create_render_pipeline(
                layout="auto",
                vertex={"module": module, "entry_point": "whole_window"},
                fragment={"module": module, "entry_point": "present", "targets": [{"format": plain}]},
            )

    def show(self, texture: Texture, shown: tuple[int, int], window: tuple[int, int]) -> bool:
        device, atlas = self._context.device, self._context.atlas
        if max(window) > device.limits["max-texture-dimension-2d"]:
            return False
        with device.working():
            self._canvas.set_physical_size(*window)
            level = atlas.locate([(texture, 1)])[0, 0].tolist()
            try:
                target = self._canvas.get_current_texture().create_view()
            except wgpu.DrawCancelled:  # the window is hidden, or has just changed size
                return True
            drawing = device.encoder.begin_render_pass(
                color_attachments=[{"view": target, "load_op": "clear", "store_op": "store"}]
            )
            drawing.set_pipeline(self._pipeline)
            drawing.set_bind_group(0, device.bind(self._pipeline, {0: device.constant(*level, *shown), 1: atlas.view}))
            drawing.draw(3)
            drawing.end()
            device.submit()
            self._canvas.present()
        return True

    def close(self) -> None:
        with self._context.device.working():
            self._context.device.wait()
            self._canvas.unconfigure()
            del self._canvas
