/** Checks data against the package's JSON Schemas, which were compiled with the bundle. */

import type { ValidateFunction } from "ajv";
import validators from "../generated/validators";
import { plainly } from "./files";

export async function validator(name: string): Promise<ValidateFunction> {
  const load = validators[name];
  if (!load) throw new Error(`This site has no schema "${name}". Build it again.`);
  try {
    return (await load()).default;
  } catch (cause) {
    // A browser does not ask twice for a script that it could not get.
    throw plainly("A script of this site did not load. Check your connection, and reload.", cause);
  }
}

/** Words that read on from a file's name, if the value does not fit. */
export function schemaProblem(validate: ValidateFunction, value: unknown): string | undefined {
  if (validate(value)) return undefined;
  const error = validate.errors?.at(-1);
  const place = error?.instancePath.slice(1).replaceAll("/", ".");
  const key = error?.params.additionalProperty;
  const what = key ? `has an unknown key "${key}"` : error?.message;
  return `does not fit its schema: ${place || "it"} ${what}.`;
}

export function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw plainly(`${file} is not valid JSON: it is cut short, or another kind of file.`, cause);
  }
}

export function parseChecked<Value>(text: string, validate: ValidateFunction, file: string): Value {
  const value = parseJson(text, file);
  const problem = schemaProblem(validate, value);
  if (problem) throw new Error(`${file} ${problem}`);
  return value as Value;
}
