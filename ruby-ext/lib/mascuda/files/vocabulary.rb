# frozen_string_literal: true

module MasCUDA
  module Files
    # Finds names as people type them: Vocabulary.new("pos_x" => 1)["Pos X"] # => 1
    # A spelling that could mean two of them means neither.
    class Vocabulary
      SPACING = /(?<=[[:alnum:]])[[:space:]_.-]+(?=[[:alnum:]])/

      # Bytes that are not UTF-8 are most likely from Windows.
      def self.decode(bytes)
        text = bytes.dup.force_encoding(Encoding::UTF_8)
        text.valid_encoding? ? text : bytes.encode(Encoding::UTF_8, Encoding::Windows_1252, undef: :replace)
      end

      def initialize(meanings)
        groups = meanings.group_by { |word, _| spellings(word) }
        @levels = Array.new(4) { {} }
        groups.each do |spelled, pairs|
          @levels.zip(spelled) { |level, key| level[key] = (level.fetch(key, []) | pairs.map(&:last)).first(2) }
        end
      end

      def [](word)
        return if word.bytesize > 8 * Limits::NAME_BYTES

        found = @levels.zip(spellings(word)).filter_map { |level, key| level[key] }.first
        found.first if found&.size == 1
      end

      private

      # From the strictest to the loosest.
      def spellings(word)
        exact = Vocabulary.decode(word)
        plain = exact.ascii_only? ? exact : exact.unicode_normalize(:nfkc).delete("\u200B\uFEFF")
        words = plain.strip.downcase(:fold).split(SPACING)
        [exact, exact.strip, words.join("_"), words.join]
      end
    end
  end
end
