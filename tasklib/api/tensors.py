"""Reading a tensor's file."""

from tasklib.core.errors import InputError, ModelError
from tasklib.core.locations import Reference, describe
from tasklib.core.settings import Settings
from tasklib.core.tensors import Array
from tasklib.downloads.load import Load
from tasklib.formats.tensor_files import read_tensor


async def load_tensor(source: Reference | bytes) -> Array:
    """Read an array from a .npy file or an ONNX TensorProto (.pb) file.

    Args:
        source: The file's URL, its path or its bytes. The format is told from the content.

    Raises:
        DownloadError: The file is missing, or cannot be read or fetched.
        InputError: The file is damaged, holds pickled objects, has a data type that numpy lacks,
            or keeps its values in another file.
    """
    data = await Load(Settings(), cached=False).read(source)
    try:
        return read_tensor(bytes(data))
    except ModelError as error:
        raise InputError(f"{describe(source)}: {error}") from error.__cause__
