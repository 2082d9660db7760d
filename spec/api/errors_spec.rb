# frozen_string_literal: true

RSpec.describe "errors" do
  include ModelSources

  def compile_error(text, before)
    MasCUDA::CompileError.at(file: "m.rb", line: 3, column: before.bytesize + 1, message: "no", hint: "yes").quote(text)
  end

  it "are all MasCUDA::Errors" do
    kinds = %i[ModelError CompileError RuleError DataError DeviceError].map { MasCUDA.const_get(_1) }

    expect(kinds).to all be < MasCUDA::Error
  end

  it "show the place, the line, a caret and the hint" do
    expect(compile_error("a = b", "a = ").message).to eq "m.rb:3:5: no\n  a = b\n      ^\nhint: yes"
  end

  it "count columns in characters, and keep the caret in line after tabs, wide letters and accents" do
    error = compile_error("\t日本e\u0301 = b", "\t日本e\u0301 = ")

    expect(error.column).to eq 9
    expect(error.message.lines[2]).to eq "  \t#{" " * 8}^\n"
  end

  it "show only the part of a long line that is around the caret" do
    _, line, caret = compile_error("#{"(" * 5000}x#{")" * 5000}", "(" * 5000).message.lines

    expect(line.size).to be < 200
    expect(line[caret.index("^")]).to eq "x"
  end

  it "leave out what is unknown" do
    expect(MasCUDA::CompileError.at(file: "", line: 0, column: 0, message: "no", hint: "").message).to eq "no"
    expect(MasCUDA::RuleError.at(message: "no", owner: "metric :m", step: 2).message)
      .to eq "no\nin metric :m, at step 2"
  end

  it "survive Marshal, as between processes" do
    error = compile_error("a = b", "a = ")

    expect(Marshal.load(Marshal.dump(error))).to have_attributes(message: error.message, line: 3)
  end

  on_backends do
    it "name the rule, step, id and line of a failure, though a later eval has the same name" do
      model = eval(<<~RUBY, binding, "ring.rb")
        MasCUDA.model do
          agents :cars, count: 5 do
            field gap: :int
            rule(:drive) { @gap = 1 / (id + step - 6) }
          end
          metric(:cars) { cars.count }
        end
      RUBY
      eval("1\n2\n3\n4\n", binding, "ring.rb")
      sim = model.new(backend:)
      error = error_from(MasCUDA::RuleError) { sim.run(10) }

      expect(error).to have_attributes(file: "ring.rb", line: 4, rule: :drive, step: 2, id: 4, population: :cars)
      expect(error.message).to include("divided by 0", "rule(:drive) {", "in rule :drive, at step 2, for id 4 of cars")
      expect(sim.metrics[:cars]).to eq [5, 5, 5]
      expect { sim.step }.to raise_error(MasCUDA::RuleError, error.message)
    end
  end

  on_backends(COMPILED_BACKENDS) do
    it "quote what does not compile" do
      error = error_from(MasCUDA::CompileError) do
        eval(%(model_with_rule { é = "text" }), binding, "m.rb").new(backend:)
      end

      expect(error).to have_attributes(file: "m.rb", line: 1, column: 23,
                                       source_line: %(model_with_rule { é = "text" }))
    end
  end
end
