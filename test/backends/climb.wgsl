fn judge(i: i32) -> Finding {
  let rise = field(2, i) - field(2, max(0, i - 5));
  return Finding(rise > setting(0), vec3(rise, 0, 0), mixed(rise ^ field(3, i - 1), i));
}
