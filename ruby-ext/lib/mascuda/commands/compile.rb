# frozen_string_literal: true

require_relative "model_command"

module MasCUDA
  module Commands
    # `mascudac`
    class Compile < ModelCommand
      STAGES = %i[ptx llvm ir ast plan].freeze

      def initialize(name)
        super
        @output = "-"
        @arch = "sm_90"
        @stage = :ptx
      end

      private

      def describe(options)
        options.separator("Compile a model to PTX. This needs no GPU.")
        super
        options.on("-o", "--output OUT", "Write to this file (default: standard output)") { |path| @output = path }
        options.on("--arch sm_NN", "The GPU to compile for (default: #{@arch})") { |word| @arch = check_arch(word) }
        options.on("--emit STAGE", "#{STAGES.join(", ")} (default: #{@stage})") do |word|
          @stage = UsageError.check_choice("--emit", word, STAGES)
        end
      end

      def check_arch(word)
        return word if word.match?(/\Asm_(?:[7-9]|[1-9]\d)\d\z/)

        raise UsageError, "--arch takes sm_70 or later, such as sm_90, not #{word.inspect}"
      end

      def perform(operands)
        file = model_file(operands)
        raise UsageError, "-o #{@output} would overwrite the model" if File.identical?(@output, file.path)

        model, settings = load_model(file)
        AtomicFile.write(@output, model.__send__(:emit, @stage, arch: @arch, settings:))
      end
    end
  end
end
