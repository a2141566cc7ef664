#include "../cub.hpp"
