#include "../rocprim.hpp"
