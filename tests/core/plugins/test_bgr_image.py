from PIL import Image, ImageOps

from pdfprobe.core.plugins.bgr_image import BgrImage
from pdfprobe.core.plugins.contract import Options
from pdfprobe.core.plugins.spool import Spool
from pdfprobe.probes.renderer.signature import sign

BGR_DATA = bytes(range(18))


def get_signature(image):
    return sign(lambda *_: [image], b"", Options(), Spool(None, 0, lambda: None)).signature


def test_buffer_has_the_signature_of_its_pillow_image():
    image = Image.frombytes("RGB", (3, 2), BGR_DATA, "raw", "BGR")
    assert get_signature(BgrImage((3, 2), memoryview(BGR_DATA))) == get_signature(image)
    flipped = ImageOps.flip(BgrImage((3, 2), memoryview(BGR_DATA)))
    assert flipped.tobytes() == ImageOps.flip(image).tobytes()


def test_modified_image_is_signed_with_its_new_pixels():
    image = BgrImage((3, 2), memoryview(BGR_DATA))
    image.paste("white", (0, 0, 3, 2))
    assert get_signature(image) == get_signature(Image.new("RGB", (3, 2), "white"))
