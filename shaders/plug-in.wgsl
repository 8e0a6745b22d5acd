// A plug-in has a pipeline to itself, and its own file defines `judge`.

fn judgeAs(code: i32, i: i32) -> Finding {
  return judge(i);
}
