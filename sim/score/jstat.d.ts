// The package has no types, and this is all that is used of it.
declare module 'jstat' {
  const jStat: {
    normal: { inv(share: number, mean: number, deviation: number): number };
    studentt: { inv(share: number, freedom: number): number };
  };
  export default jStat;
}
