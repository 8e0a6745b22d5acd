export const STYLE = `
:root { color-scheme: light; --ink: #1f2933; --grey: #5f6b76; --line: #e4e7eb; --bad: #b3400a; --good: #00694d; }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 856px; padding: 48px 40px 80px; background: white; color: var(--ink);
  font: 16px/1.5 system-ui, Helvetica, Arial, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0 0 8px; font-size: 32px; line-height: 1.2; }
h2 { margin: 56px 0 16px; padding-top: 16px; border-top: 1px solid var(--line); font-size: 21px; }
p { margin: 8px 0; }
a { color: #00629a; }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-top: 24px; font-size: 14px; }
code, pre { font-family: ui-monospace, Menlo, Consolas, monospace; font-size: 13px; }
pre { max-height: 480px; overflow: auto; padding: 12px 16px; background: #f5f7f9; white-space: pre-wrap; }
.kind, small, figcaption, .save, .none { color: var(--grey); }
.kind { margin: 0; font-size: 13px; letter-spacing: 0.06em; text-transform: uppercase; }
small { display: block; font-size: 12px; font-weight: 400; }
.none { font-size: 13px; font-style: italic; font-weight: 400; }
.good { color: var(--good); }
.bad { color: var(--bad); font-weight: 600; }
.notice { margin: 12px 0; padding: 8px 14px; border-left: 3px solid #0072b2; background: #f0f6fa; font-size: 15px; }
.notice.warning { border-color: #e69f00; background: #fdf6e7; }
.notice.failure { border-color: var(--bad); background: #fcefe8; }
.tiles { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 12px; margin: 24px 0; }
.tiles div { display: grid; grid-row: span 2; grid-template-rows: subgrid; gap: 0; padding: 12px 14px; border: 1px solid var(--line); border-radius: 6px; }
.tiles dt { color: var(--grey); font-size: 13px; line-height: 1.3; }
.tiles dd { margin: 4px 0 0; font-size: 26px; font-weight: 600; line-height: 1.3; }
figure { margin: 20px 0 32px; break-inside: avoid; }
figure svg { display: block; width: 100%; height: auto; }
figcaption, .save { font-size: 14px; }
.save { margin-top: 4px; font-size: 13px; }
.save a { display: inline-block; padding: 2px 4px; }
.wide { margin: 0 -12px; }
.narrow { display: none; }
.scroll { overflow-x: auto;
  background: linear-gradient(to left, white 40%, transparent) right / 40px 100% no-repeat local,
    linear-gradient(to left, #0003, transparent) right / 12px 100% no-repeat scroll; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 10px; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { border-color: var(--ink); font-size: 13px; vertical-align: bottom; }
th:first-child, td:first-child { padding-left: 0; }
.figure { text-align: right; }
.met { font-size: 14px; }
.met code { display: inline-block; max-width: 100%; }
.whole { white-space: nowrap; }
details { margin: 8px 0; }
.notice details { margin: 2px 0 0; font-size: 13px; }
ul { padding-left: 20px; }
summary { color: #00629a; cursor: pointer; font-size: 14px; }
figure + details { margin: -20px 0 32px; }
@media screen and (max-width: 640px) {
  body { padding: 24px 16px 48px; }
  h1 { font-size: 26px; }
  .tiles { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  .wide, .name { display: none; }
  .narrow { display: block; max-width: 460px; margin: 0 -12px; }
  th, td { padding: 6px; }
  table { font-size: 13px; }
}
@media print {
  body { padding: 0; }
  nav, .save { display: none; }
  pre { max-height: none; }
}
`;
