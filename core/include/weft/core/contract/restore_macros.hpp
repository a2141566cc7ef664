// Ends what hide_macros.hpp began.

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("Bool")
#pragma pop_macro("Complex")
#pragma pop_macro("I")
#pragma pop_macro("Status")
#pragma pop_macro("Success")
#pragma pop_macro("None")
#pragma pop_macro("columns")
#pragma pop_macro("lines")
