// The body of ReadableStack. It is in Node because each call from or to Python costs more than the work that it asks for.
"use strict";
const cdktf = require("cdktf");

const CROSS_STACK_OUTPUT = "cross-stack-output-";

class ReadableStack extends cdktf.TerraformStack {
  static [Symbol.for("jsii.rtti")] = { fqn: "eksmith-stacks.ReadableStack", version: "1.0.0" };

  constructor(scope, id) {
    super(scope, id);
    const validate = () => {
      const blocks = this.node.findAll().filter((each) => isResource(each) || isDataSource(each));
      return [...sharedAddresses(blocks), ...dependenciesOnOtherStacks(this, blocks)];
    };
    this.node.addValidation({ validate });
  }

  allocateLogicalId(element) {
    const node = cdktf.TerraformElement.isTerraformElement(element) ? element.node : element;
    const steps = node.scopes.slice(this.node.scopes.length).map((scope) => scope.node.id);
    const path = steps.filter((step) => step !== "Default").join("_");
    return path.replace(/[^A-Za-z0-9_-]/gu, "-") || "Default";
  }

  addOutputs(values) {
    for (const [name, value] of Object.entries(values)) {
      // A map goes in a token: for a bare one, CDKTF calls a function that Node 23 removed.
      new cdktf.TerraformOutput(this, name, { value: cdktf.Token.asString(value), staticId: true });
    }
  }

  readOutputs(state, names) {
    return Object.fromEntries(names.map((name) => [name, state.getString(name)]));
  }
}

const isResource = (construct) => construct instanceof cdktf.TerraformResource;
const isDataSource = (construct) => construct instanceof cdktf.TerraformDataSource;

// CDKTF would merge the two into one block.
function* sharedAddresses(blocks) {
  const firstPaths = new Map();
  for (const block of blocks) {
    const address = `${isDataSource(block) ? "data." : ""}${block.terraformResourceType}.${block.friendlyUniqueId}`;
    if (firstPaths.has(address)) {
      yield `${firstPaths.get(address)} and ${block.node.path} would both be ${address}: rename one`;
    } else {
      firstPaths.set(address, block.node.path);
    }
  }
}

// These would become remote-state values, which `depends_on` can't take.
function* dependenciesOnOtherStacks(scope, blocks) {
  const resolver = new cdktf.DefaultTokenResolver(new cdktf.StringConcat());
  for (const block of blocks) {
    for (const need of cdktf.Tokenization.resolve(block.dependsOn ?? [], { scope, resolver })) {
      if (need.includes(CROSS_STACK_OUTPUT)) {
        const address = need.split(CROSS_STACK_OUTPUT).at(-1).replace(/}+$/, "");
        const fix = "remove it from depends_on, and call add_dependency on this stack";
        yield `${block.node.path} depends on ${address}, in another stack: ${fix}`;
      }
    }
  }
}

module.exports = { ReadableStack };
