# frozen_string_literal: true

require "spec_helper"

RSpec.describe "Code at the limits of size" do
  def self.rule(code) = "rule :act do\n#{code}\nend"

  def self.helpers(depth)
    steps = (1..depth).map { "def h#{_1}(x) = #{yield "h#{_1 - 1}"}" }
    ["def h0(x) = x + one", *steps, rule("@energy = h#{depth}(0)")].join("\n")
  end

  def self.loops(depth, body) = "#{"one.times do\n" * depth}#{body}\n#{"end\n" * depth}"

  cases = {
    "a sum 10,000 deep" => [rule("@energy = one#{" + one" * 10_000}"), /nests more than/],
    "a chain of 10,000 calls" => [rule("@energy = one#{".abs" * 10_000}"), /nests more than/],
    "parentheses 1,000 deep" => [rule("@energy = #{"(one + " * 1000}one#{")" * 1000}"), /nests more than/],
    "a sum 400 deep" => [rule("@energy = one#{" + one" * 399}"), 400],
    "conditions 100 deep" => [rule("#{"if yes\n" * 100}@energy = 1\n#{"end\n" * 100}"), 1],
    "a case of 300 branches" =>
      [rule("@energy = case seven\n#{(1..300).map { "when #{_1} then #{_1 * 3}\n" }.join}end"), 21],
    "helpers that double 40 times" => [helpers(40) { "#{_1}(#{_1}(x))" }, /too large to compile/],
    "helpers that double 8 times" => [helpers(8) { "#{_1}(#{_1}(x))" }, 256],
    "3,000 divisions" => [rule("@energy += 1 if @energy % seven == id\n" * 3000), /too large to compile/],
    "256 loops over neighbours" => [rule("x = 1\n#{"x = neighbors(x).count\n" * 256}@energy = x"), /too large/],
    "200 shared reductions" => [rule("x = 0\n#{"x = things.count { _1.energy > x }\n" * 200}@energy = x"), /too large/],
    "1,000 reductions that depend on each other" =>
      [rule("x = 0\n#{"x = things.count { _1.energy > x }\n" * 1000}@energy = x"), /reductions.*at most 200/],
    "helpers 200 deep" => [helpers(200) { "#{_1}(x)" }, /more than 64 deep/],
    "loops 30 deep" => [rule("n = 0\n#{loops(30, "n += 1")}@energy = n"), 1],
    "loops 30 deep that change a type" => [rule("n = 0\n#{loops(30, "n += half")}@energy = n.ceil"), 1],
    "literal arrays looped over 12 deep" =>
      [rule("#{"[1, 2, 3, 4].each do\n" * 12}@energy += one if no\n#{"end\n" * 12}"), /too large to compile/],
    "a chain of 80 stages" => [rule("@energy = primes#{".map { _1 + 1 }.select { _1 > 0 }" * 40}.sum"), 228],
    "a chain of 400 stages" => [rule("@energy = primes#{".map { _1 + 1 }" * 400}.sum"), /too large to compile/],
    "loops 200 deep" => [rule(loops(200, "@energy += 1")), /more than 100 deep/],
    "a literal array of 100,000" => [rule("@energy = [#{"1, " * 100_000}][one]"), /1024/],
    "an array repeated a billion times" => [rule("a = [0] * 1_000_000_000\na[one] = 1"), /1024/],
    "an array that doubles 40 times" =>
      [rule("a = [one, one]\n#{"a = [a, a]\n" * 40}@energy = a.size"), /too large to compile/],
    "a local array of 1,024" => [rule("a = [0] * 1024\na[seven] = 5\n@energy = a.sum"), 5],
    "a constant table of 200,000" => ["WIDE = [*0...200_000]\n#{rule("@energy = WIDE[-one]")}", 199_999]
  }

  listed(COMPILED_BACKENDS).product(cases.to_a).each do |backend, (title, (declarations, expected))|
    it "#{expected.is_a?(Regexp) ? "refuses" : "runs"} #{title} on :#{backend}" do
      SmallPrograms.with_model(declarations) do |model, _|
        if expected.is_a?(Regexp)
          expect { model.new(backend:) }.to raise_error(MasCUDA::CompileError, expected)
        else
          sim = model.new(backend:)
          expect(sim.step.things[:energy].to_a).to all(eq(expected))
        end
      ensure
        sim&.close
      end
    end
  end
end
