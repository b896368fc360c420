// The request for a text, as code to paste. The key is never written into it.

const KEY_VARIABLE = "BIASLY_API_KEY";

const shellQuoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

export function asCurl(url, body, needsKey) {
  return [
    `curl ${shellQuoted(url)}`,
    ...(needsKey ? [`-H "Authorization: Bearer $${KEY_VARIABLE}"`] : []),
    "-H 'Content-Type: application/json'",
    `-d ${shellQuoted(JSON.stringify(body))}`,
  ].join(" \\\n  ");
}

export function asPython(url, body, needsKey) {
  // A string in JSON is a string in Python too.
  const fields = Object.entries(body).map((pair) => pair.map((part) => JSON.stringify(part)).join(": "));
  return [
    ...(needsKey ? ["import os"] : []),
    "import requests",
    "",
    "response = requests.post(",
    `    ${JSON.stringify(url)},`,
    ...(needsKey ? [`    headers={"Authorization": "Bearer " + os.environ["${KEY_VARIABLE}"]},`] : []),
    `    json={${fields.join(", ")}},`,
    "    timeout=30,",
    ")",
    "response.raise_for_status()",
    "print(response.json())",
  ].join("\n");
}
