/** Checks data against the package's JSON Schemas, which were compiled with the bundle. */

import type { ValidateFunction } from "ajv";
import validators from "../generated/validators";
import { reason } from "./files";

export async function validator(name: string): Promise<ValidateFunction> {
  const load = validators[name];
  if (!load) throw new Error(`This site has no schema "${name}". Build it again.`);
  return (await load()).default;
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

export function parseChecked<Value>(text: string, validate: ValidateFunction, file: string): Value {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`${file} is not valid JSON: ${reason(error)}`);
  }
  const problem = schemaProblem(validate, value);
  if (problem) throw new Error(`${file} ${problem}`);
  return value as Value;
}
