// Sets aside the macros of other libraries that have the names of weft's own things, until
// restore_macros.hpp. Each header that users include stands between the two.

#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
#pragma push_macro("Bool")
#undef Bool
#pragma push_macro("Complex")
#undef Complex
#pragma push_macro("I")
#undef I
#pragma push_macro("Status")
#undef Status
#pragma push_macro("Success")
#undef Success
#pragma push_macro("None")
#undef None
#pragma push_macro("columns")
#undef columns
#pragma push_macro("lines")
#undef lines
