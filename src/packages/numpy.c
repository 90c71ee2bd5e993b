/* NumPy's C interface: numpy/_core/code_generators/generate_numpy_api.py. */
#include "packages/framework.h"

enum { LARGE_DATA = 1 << 18 };

/* NumPy 1's import_array asks for numpy.core._multiarray_umath alone; NumPy 2's asks for numpy._core first. */
static enum vintage vintage_of(const struct image *image)
{
    struct str data = bytes_str(image_constants(image));
    if (data.len > LARGE_DATA && !image_may_import(image, "PyCapsule_GetPointer"))
        return VINTAGE_NONE;
    enum vintage vintage = VINTAGE_NONE;
    if (str_has(data, "module compiled against ABI version"))
        vintage = str_has(data, "numpy._core")   ? VINTAGE_NEW
                  : str_has(data, "numpy.core.") ? VINTAGE_OLD
                                                 : VINTAGE_NONE;
    if (data.len > LARGE_DATA)
        image_forget(image);
    return vintage;
}

const struct interface interface_numpy = {
    .key = "numpy",
    .title = "NumPy",
    .major = 2,
    .says = "A module that was compiled using NumPy 1.x cannot be run in NumPy {version}",
    .vintage = vintage_of,
};
