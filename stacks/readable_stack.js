// The body of ReadableStack. It is in Node because a Python method would cost each resource three calls.
"use strict";
const { DefaultTokenResolver, StringConcat, TerraformDataSource, TerraformElement, TerraformResource, TerraformStack, Tokenization } =
  require("cdktf");

const CROSS_STACK_OUTPUT = "cross-stack-output-";

class ReadableStack extends TerraformStack {
  static [Symbol.for("jsii.rtti")] = { fqn: "eksmith-stacks.ReadableStack", version: "1.0.0" };

  constructor(scope, id) {
    super(scope, id);
    this.node.addValidation({
      validate: () => {
        const blocks = this.node.findAll().filter((each) => each instanceof TerraformResource || each instanceof TerraformDataSource);
        return [...sharedAddresses(blocks), ...dependenciesOnOtherStacks(this, blocks)];
      },
    });
  }

  allocateLogicalId(element) {
    const node = TerraformElement.isTerraformElement(element) ? element.node : element;
    const steps = node.scopes.slice(this.node.scopes.length).map((scope) => scope.node.id);
    return steps.filter((step) => step !== "Default").join("_").replace(/[^A-Za-z0-9_-]/gu, "-") || "Default";
  }
}

// CDKTF would merge the two into one block.
function* sharedAddresses(blocks) {
  const firstPaths = new Map();
  for (const block of blocks) {
    const address = `${block instanceof TerraformDataSource ? "data." : ""}${block.terraformResourceType}.${block.friendlyUniqueId}`;
    if (firstPaths.has(address)) {
      yield `${firstPaths.get(address)} and ${block.node.path} would both be ${address}: rename one`;
    } else {
      firstPaths.set(address, block.node.path);
    }
  }
}

// These would become remote-state values, which `depends_on` can't take.
function* dependenciesOnOtherStacks(scope, blocks) {
  const resolver = new DefaultTokenResolver(new StringConcat());
  for (const block of blocks) {
    for (const need of Tokenization.resolve(block.dependsOn ?? [], { scope, resolver })) {
      if (need.includes(CROSS_STACK_OUTPUT)) {
        const address = need.split(CROSS_STACK_OUTPUT).at(-1).replace(/}+$/, "");
        yield `${block.node.path} depends on ${address}, in another stack: remove it from depends_on, and call add_dependency on this stack`;
      }
    }
  }
}

module.exports = { ReadableStack };
