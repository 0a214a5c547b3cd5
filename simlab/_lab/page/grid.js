// Weapons, profiles and the game's other tables, as a grid.
import { html, useState } from "./vendor/libraries.js";
import { compare } from "./explore.js";
import { Field, meaning, PutBack } from "./fields.js";
import { View } from "./figures.js";
import { Input } from "./inputs.js";
import { NameForm, Notes, Problem, Tabs } from "./parts.js";
import { useAnswer, useRemembered, useSession } from "./session.js";
import { Sheets } from "./sheets.js";

export function Tables() {
  const { game } = useSession();
  const names = Object.keys(game.tables);
  const [wanted, setTable] = useRemembered("table");
  const table = names.includes(wanted) ? wanted : names[0];
  return html`<div class="sl-tables">
    <${View} view="Figures" place="figures" />
    <${Tabs} label="Tables" names=${names} current=${table} choose=${setTable}
      title=${(name) => game.tables[name]} />
    <${Grid} key=${table} table=${table} />
  </div>`;
}

/** Enter moves down a column, and Shift+Enter up, as in a spreadsheet. */
function moveDown(event) {
  const column = event.target.closest("[data-column]")?.dataset.column;
  if (event.key !== "Enter" || !column || !event.target.matches("input, select")) return;
  const cells = event.currentTarget.querySelectorAll(`[data-column="${column}"] :is(input, select)`);
  const next = cells[[...cells].indexOf(event.target) + (event.shiftKey ? -1 : 1)];
  event.preventDefault();
  next?.focus();
  next?.select?.();
}

function Grid({ table }) {
  const session = useSession();
  const [search, setSearch] = useState("");
  const { result: grid, problem } = useAnswer("grid", { table, search });
  if (!grid) return html`<${Problem} words=${problem} />`;
  const main = grid.columns.filter((column) => column.isMain);
  const add = async (name) => (await session.command("addEntry", { table, name, source: null })).problem;
  const isCut = grid.count > grid.rows.length;
  return html`<fieldset aria-label=${session.game.tables[table]} disabled=${Boolean(session.page.problem)}>
    <${Problem} words=${problem} />
    <${Sheets} table=${table} grid=${grid} />
    <div class="sl-line">
      <input type="search" aria-label="Find by name" placeholder="Find by name" value=${search}
        onInput=${(event) => setSearch(event.target.value)} />
      ${
        grid.canAdd
          ? html`<${NameForm} label="New ${grid.noun}" verb="Add" confirm=${add} />`
          : html`<small>To add one, open a row with ▸ and copy it.</small>`
      }
    </div>
    <div class="sl-rows"><table class="sl-grid" onKeyDown=${moveDown}>
      <thead><tr>
        <th scope="col" title=${grid.isArmoury ? "Ticked ones are compared in the figures" : null}>Name</th>
        ${main.map((column) => html`<th scope="col" data-kind=${column.kind}
          title=${meaning(column)}>${column.label}</th>`)}
        <th scope="col">More</th>
      </tr></thead>
      ${grid.rows.map((row) => html`<${Row} key=${row.name} ...${{ table, grid, main, row }} />`)}
    </table></div>
    ${isCut && html`<p class="sl-note">
      These are the first ${grid.rows.length} of ${grid.count}. Find the others by name.
    </p>`}
  </fieldset>`;
}

function Row({ table, grid, main, row }) {
  const session = useSession();
  const [isOpen, setOpen] = useState(false);
  const { name } = row;
  const fieldOf = (column) => ({ ...column, ...row.cells[column.key] });
  const others = grid.columns.filter((column) => !column.isMain).map(fieldOf);
  const extras = others.filter((field) => field.isGiven && field.value !== false);
  const refusals = (isOpen ? main : grid.columns)
    .map(fieldOf)
    .filter((field) => session.drafts.get(field.key)?.problem);
  const refusal = async (action, details) =>
    (await session.command(action, { table, name, ...details })).problem;

  function cell(column, at) {
    const field = fieldOf(column);
    const label = `${name} ${column.label}`;
    return html`<td data-head=${column.label} data-column=${at}
      class=${field.isGiven ? null : "sl-default"}><span>
      <${Input} field=${field} value=${session.valueOf(field)} aria-label=${label} title=${meaning(field)}
        placeholder=""
        aria-invalid=${refusals.some((each) => each.key === field.key)}
        commit=${(typed, isTyping) => session.set(field, typed, isTyping)} />
      <${PutBack} field=${field} name=${label} />
    </span></td>`;
  }
  const inWords = ({ label, value }) => (value === true ? label : `${label} ${value}`);
  const isCompared = session.game.weapons?.value.includes(name);
  const tick = html`<input type="checkbox" aria-label="Compare ${name}" checked=${isCompared}
    onChange=${() => compare(session, ...(isCompared ? [[], [name]] : [[name], []]))} />`;
  const below = (content) => html`<tr><td class="sl-below" colspan=${main.length + 2}>${content}</td></tr>`;
  return html`<tbody>
    <tr>
      <th scope="row"><label>${grid.isArmoury && tick} ${name}</label></th>
      ${main.map(cell)}
      <td class="sl-extras">
        <button aria-expanded=${isOpen} aria-label="More of ${name}"
          onClick=${() => setOpen(!isOpen)}>${isOpen ? "▾" : "▸"}</button>
        <small>${extras.map(inWords).join(", ").toLowerCase()}</small>
      </td>
    </tr>
    ${refusals.map((field) => below(html`<${Problem}
      words="${field.label}: ${session.drafts.get(field.key).problem}" />`))}
    ${
      isOpen &&
      below(html`
      <div class="sl-columns">${others.map((field) => html`<${Field} key=${field.key}
        field=${field} />`)}</div>
      <div class="sl-line">
        <${NameForm} label="Copy it as" verb="Copy"
          confirm=${(copy) => refusal("addEntry", { name: copy, source: name })} />
        ${
          row.fixed
            ? html`<${Notes} notes=${[`It cannot be renamed or deleted here, as ${row.fixed}.`]} />`
            : html`<${NameForm} label="Rename it to" verb="Rename"
              confirm=${(to) => refusal("renameEntry", { to })} />
              <button onClick=${() => session.act("deleteEntry", { table, name })}>Delete ${name}</button>`
        }
      </div>`)
    }
  </tbody>`;
}
