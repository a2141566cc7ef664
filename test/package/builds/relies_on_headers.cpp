// It includes nothing, since its target has precompiled headers.
void count_up(const weft::Array<double>& a) {
  const int zero = std::gcd(0, 0);
  weft::for_each(a.size(), WEFT_KERNEL(int i) { a(i) = zero + i; });
}
