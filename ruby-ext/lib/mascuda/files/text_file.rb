# frozen_string_literal: true

require "zlib"

module MasCUDA
  module Files
    # A file of text, read in blocks of whole lines. They are binary Strings, and every line ends in "\n".
    # Gzip and UTF-16 are known by their first bytes, whatever the file's name.
    class TextFile
      BLOCK_BYTES = 2**18
      LINE_BYTES = 2**23
      FILE_BYTES = 2**34
      # Gzip may unpack to this many bytes, and to GZIP_RATIO more for each of its own. Tables shrink 2 to 30 times.
      GZIP_ALLOWANCE = 2**25
      GZIP_RATIO = 200
      GZIP = "\x1F\x8B".b.freeze
      BYTE_ORDER_MARK = "\uFEFF".b.freeze
      ENCODINGS = { /\A\xFF\xFE\0\0/n => "UTF-32LE", /\A\0\0\xFE\xFF/n => "UTF-32BE",
                    /\A(?:\xFF\xFE|[^\0]\0[^\0]\0)/n => "UTF-16LE",
                    /\A(?:\xFE\xFF|\0[^\0]\0[^\0])/n => "UTF-16BE" }.freeze

      def initialize(request)
        @request = request
        @line = 1
      end

      # Yields each block, and the number of its first line.
      def each_block(&)
        rest = "".b
        each_decoded do |bytes|
          rest << bytes
          ending = last_ending(rest) if rest.bytesize >= BLOCK_BYTES
          deliver(rest.slice!(0..ending).to_s, &) if ending
          refuse("the line is longer than #{LINE_BYTES >> 20} MiB", line: @line) if rest.bytesize > LINE_BYTES
        end
        deliver(rest.end_with?("\n") ? rest : rest << "\n", &) unless rest.empty?
      end

      private

      def refuse(reason, line: nil) = @request.refuse(reason, line:)

      # A last "\r" may be half of "\r\n".
      def last_ending(text) = text.rindex("\n") || text.rindex("\r", -2)

      def deliver(block)
        block = block.delete_prefix(BYTE_ORDER_MARK) if @line == 1
        block = block.gsub("\r\n", "\n").tr("\r", "\n") if block.include?("\r")
        zero = block.index("\0")
        refuse("this is not text: it has a zero byte", line: @line + block[0, zero].to_s.count("\n")) if zero
        yield block, @line
        @line += block.count("\n")
      end

      def each_decoded
        converters = []
        each_unpacked do |bytes|
          converters << converter_for(bytes) if converters.empty?
          yield converters.first&.convert(bytes)&.b || bytes
        end
        converters.first&.finish
      rescue EncodingError
        refuse("its UTF-16 or UTF-32 is damaged; save it as UTF-8")
      end

      def converter_for(start)
        encoding = ENCODINGS.find { |pattern, _| pattern.match?(start) }&.last
        Encoding::Converter.new(encoding, "UTF-8") if encoding
      end

      # A first pass finds damage and bombs before any time goes into parsing.
      def each_unpacked(&)
        File.open(@request.path, "rb") do |file|
          check_size(file.size)
          next each_read(file, &) unless file.read(2).tap { file.rewind } == GZIP

          unpacked = 0
          inflate(file) { |bytes| check_growth(unpacked += bytes.bytesize, file.pos) }
          file.rewind
          inflate(file, &)
        end
      end

      def each_read(source)
        while (bytes = source.read(BLOCK_BYTES))
          yield bytes
        end
      end

      # `cat a.gz b.gz` and bgzip make several streams in one file.
      def inflate(file, &)
        until file.eof?
          stream = Zlib::GzipReader.new(file)
          each_read(stream, &)
          unused = stream.unused.to_s.bytesize
          stream.finish
          file.pos -= unused
        end
      rescue Zlib::Error => e
        refuse("its gzip is damaged or cut short (#{e.message})")
      end

      def check_size(bytes)
        refuse("it holds more than #{FILE_BYTES >> 30} GiB of text") if bytes > FILE_BYTES
      end

      def check_growth(unpacked, packed)
        check_size(unpacked)
        return if unpacked <= GZIP_ALLOWANCE + GZIP_RATIO * packed

        refuse("it unpacks to more than #{GZIP_RATIO} times its size; if you trust it, unpack it with gunzip first")
      end
    end
  end
end
