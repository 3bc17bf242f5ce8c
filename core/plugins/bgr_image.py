"""A Pillow image over an engine's own buffer, which is converted only if its pixels are used."""

from typing import Any, override

from PIL import Image


class BgrImage(Image.Image):
    """Loads lazily, as an image file does. That spares two copies of a page that is only stored."""

    def __init__(self, size: tuple[int, int], data: memoryview, owner: object = None):
        """`data` has top-down BGR rows without padding, and is valid while `owner` exists."""
        super().__init__()
        self._mode, self._size = "RGB", size
        self.bgr_data: memoryview | None = data
        """None after `load`, because the image may then be modified."""
        self._owner = owner

    @override
    def load(self) -> Any:
        if self.bgr_data is not None:
            self.im = Image.frombytes("RGB", self.size, self.bgr_data, "raw", "BGR").im
            self.bgr_data = self._owner = None
        return super().load()
