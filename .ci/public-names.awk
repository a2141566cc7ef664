# Prints "file<TAB>owner<TAB>name" for each name that formatted headers declare outside weft::detail: macros, the
# names of a namespace, and the public members of its classes, whose owner is the class.

# Removes each pair of brackets with all that it holds, and leaves `mark`.
function without(text, pair, mark) {
  while (gsub(pair, mark, text)) continue
  return text
}

function emit(name) {
  if (name ~ /^[A-Za-z][A-Za-z0-9_]*$/ && name !~ /_$|^requires$/ && name != owner[depth] && !seen[FILENAME, owner[depth], name]++)
    print FILENAME "\t" owner[depth] "\t" name
}

function last_word(text) { return match(text, /[^ *&]+ *$/) ? first_word(substr(text, RSTART)) : "" }
function first_word(text,    words) { split(text, words, " "); return words[1] }

# Names what a declaration declares, and says in `kind` what a brace after it would open.
function declare(text,    count, parts, i) {
  kind = "body"
  if (text ~ /(^| )(operator[^a-z_]|static_assert|friend )|struct std::/ || (owner[depth] != "" && text ~ /using [^=]*$/)) return
  gsub(/->|<=|>=| << | >> | < | > /, " ", text)
  text = without(without(text, "\\([^()]*\\)", "@"), "<[^<>]*>", " ")
  gsub(/\[[^]]*\]+|(alignas|__attribute__|decltype|explicit)@|requires *@/, " ", text)
  sub(/WEFT_DETAIL_[A-Z_]+_ABI /, "", text)
  if (match(text, /(^| )(namespace|struct|class|union|enum class|enum)( |$)/)) {
    kind = first_word(substr(text, RSTART))
    opened = first_word(substr(text, RSTART + RLENGTH))
    if (kind != "namespace") emit(opened)
  } else if (text ~ /^[^=]*@/) {
    emit(last_word(substr(text, 1, index(text, "@") - 1)))
  } else {
    count = split(text, parts, ",")
    for (i = 1; i <= count; i++) {
      sub(/=.*/, "", parts[i])
      if (text ~ /using/) sub(/.*::/, "", parts[i])
      emit(last_word(parts[i]))
    }
  }
}

function open_scope() {
  kind = "body"
  if (visible[depth]) declare(pending)
  owner[depth + 1] = kind == "namespace" ? "" : opened
  is_class[depth + 1] = kind ~ /struct|class|union/
  visible[++depth] = kind == "namespace" ? opened !~ /detail/ : kind != "body" && kind != "class"
  is_enum[depth] = kind == "enum"
}

function check_balance() {
  if (depth == 0 && parentheses == 0) return
  print file ": public-names.awk lost count of its brackets" > "/dev/stderr"
  depth = parentheses = 0
  lost = 1
}

BEGIN { depth = 0; visible[0] = 1 }
FNR == 1 { check_balance(); file = FILENAME }
END {
  check_balance()
  for (name in macros) print macros[name] "\t\t" name
  exit lost
}

continued { continued = /\\$/; next }
/^#/ {
  continued = /\\$/
  sub(/\(.*/, "", $2)
  if ($1 == "#define" && $2 !~ /^(WEFT_DETAIL)?_/) macros[$2] = FILENAME
  if ($1 == "#undef") delete macros[$2]
  next
}

# A macro that declares a function has the function's name as its first lower-case argument, after its result's type.
visible[depth] && /^WEFT_[A-Z0-9_]+\(/ {
  sub(/, (auto|void),/, ",")
  if (match($0, /(\(|, )[a-z][a-z0-9_]*[,)]/)) {
    name = substr($0, RSTART, RLENGTH)
    gsub(/[(), ]/, "", name)
    emit(name)
    if (/^WEFT_REDUCTION/) emit(name "_of")
  }
  in_call = 1
}
in_call {
  parentheses += gsub(/\(/, "") - gsub(/\)/, "")
  in_call = parentheses > 0
  next
}

is_class[depth] && /^ *(public|protected|private):/ { visible[depth] = /public/; next }

{
  line = $0
  gsub(/'([^'\\]|\\.)'|"([^"\\]|\\.)*"/, "0", line)
  gsub(/\/\*[^*]*\*\/|\/\/.*/, "", line)
  while (match(line, /[{};()]/)) {
    mark = substr(line, RSTART, 1)
    pending = pending substr(line, 1, RSTART - 1)
    line = substr(line, RSTART + 1)
    parentheses += (mark == "(") - (mark == ")")
    if (parentheses > 0 || mark == ")") {
      pending = pending mark
      continue
    }
    if (mark == "{") open_scope()
    else if (visible[depth] && (mark == ";" || is_enum[depth])) declare(pending)
    if (mark == "}") depth--
    pending = ""
  }
  pending = pending line " "
}
