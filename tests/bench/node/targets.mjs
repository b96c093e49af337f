export function show(what, figure, met = true) {
  console.log(`${what.padEnd(50)} ${figure}${met ? '' : '  MISSED'}`);
  if (!met) process.exitCode = 1;
}
