import React from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

// Neighbouring strings become separate text nodes, which React keeps hold of.
const Comment = ({ before, text, edited, bold }) => (
  <li>
    {before}
    {edited && <em>Edited. </em>}
    {bold ? <b>{text}</b> : text}
  </li>
);

const root = createRoot(document.getElementById("root"));
window.render = (comments) =>
  flushSync(() => root.render(<ul>{comments.map((one) => <Comment key={one.id} {...one} />)}</ul>));
