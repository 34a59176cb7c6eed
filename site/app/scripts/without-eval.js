// MuJoCo's bindings write two kinds of function as text and evaluate it, which a site's content
// security policy forbids. These plain closures do the same work, so the policy can stay strict.

// Calls a C++ function from JavaScript. Every name that it uses is in scope where it is put.
const INVOKER = `function (...given) {
  checkArgCount(given.length, minArgs, expectedArgCount, humanName, throwBindingError);
  const destructors = needsDestructorStack ? [] : null;
  const types = argTypes.slice(isClassMethodFunc ? 1 : 2);
  if (isClassMethodFunc) given.unshift(this);
  const wired = types.map((type, at) => type.toWireType(destructors, given[at]));
  const result = cppInvokerFunc(cppTargetFunc, ...wired);
  if (destructors) runDestructors(destructors);
  else types.forEach((type, at) => type.destructorFunction?.call(null, wired[at]));
  if (returns) return argTypes[0].fromWireType(result);
}`;

// Calls a JavaScript function (kind 0) or constructor (kind 1) from C++.
const CALLER = `function (object, callee, destructorsRef, address) {
  const given = types.map((type) => {
    const value = type.readValueFromPointer(address);
    address += type.argPackAdvance;
    return value;
  });
  const result = kind === 1 ? new callee(...given) : callee.call(...(kind ? [] : [object]), ...given);
  if (!retType.isVoid) return emval_returnValue(retType, destructorsRef, result);
}`;

export function withoutEval(script) {
  const plain = script
    .replace("new Function(...args,invokerFnBody)(...closureArgs)", INVOKER)
    .replace("new Function(...params,functionBody)(...args)", CALLER);
  if (plain.includes("new Function")) {
    throw new Error("This release of @mujoco/mujoco evaluates text in a new way. Adapt this file.");
  }
  return `// Changed by matchproof: it evaluates no text.\n${plain}`;
}
