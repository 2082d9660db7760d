# frozen_string_literal: true

module MasCUDA
  module Files
    # What all imports share. A subclass gives `store`, which checks the rows as a whole and then changes the engine.
    class Import
      # `layouts` has an entry for each field.
      def initialize(session, population, layouts)
        @session = session
        @population = population
        @index = population.index
        @layouts = layouts
        @schema = Schema.new(population, layouts)
        @warnings = []
      end

      # The file is read without holding the session.
      def call(path, options)
        format = Files.format_of(path, :read)
        check_options(format, options)
        @reading = read(Request.new(AtomicFile.name_of(path), @population, @schema.slots, options), format)
        check_columns
        result = @session.use { |engine| store(engine) }
        @warnings.each { |text| warn "mascuda: #{Quotation.readable(@reading.request.path)}: #{text}" }
        result
      end

      private

      def check_options(format, options)
        known = format.options
        unknown = (options.keys - known).first or return

        choices = Wording.choices(unknown, known)
        raise DataError, "import has no option #{Wording.show(unknown)} for this format; #{choices}"
      end

      def read(request, format)
        request.refuse("this is not a regular file") unless File.stat(request.path).file?
        Reading.new(request, format)
      rescue SystemCallError => e
        request.refuse("cannot read it: #{AtomicFile.reason(e)}")
      end

      def check_columns
        ignored = Wording.list(@reading.ignored, 20) { |name| name.empty? ? "one without a name" : Wording.show(name) }
        if @schema.slots.none? { |slot| @reading[slot] } && (@reading.size.positive? || !ignored.empty?)
          @reading.refuse_header("#{@population.name} has none of its columns (#{ignored}); " \
                                 "it has #{Wording.list(@schema.slots, 12, &:name)}")
        end
        [*@schema.fields, @schema.coordinates].each { |slots| check_whole(slots) }
        @warnings << "ignored the columns that #{@population.name} does not have: #{ignored}" unless ignored.empty?
      end

      def check_whole(slots)
        given, missing = slots.partition { |slot| @reading[slot] }
        return if given.empty? || missing.empty?

        @reading.refuse_header("it is missing, and #{given.fetch(0).name} needs it", missing.fetch(0).name)
      end

      # For each field its packed column, or nil. The block may change each Slot's values first.
      def columns(order = nil)
        @schema.fields.map do |slots|
          next unless @reading[slots.fetch(0)]

          strands = slots.map { |slot| arranged(slot, order, (yield slot if block_given?)) }
          strands.one? ? strands.first : Native::Packed.weave(strands, slots.fetch(0).width)
        end
      end

      def arranged(slot, order, changed = nil)
        packed = changed || @reading.fetch(slot)
        return packed unless order

        numbers = slot.series(packed).numbers
        slot.pack(order.map { |row| numbers[row] })
      end

      # The engine checks quickly, but knows no lines. So the block looks for the place only after a refusal.
      def insert(engine, packed, ids = nil)
        engine.insert(@index, @reading.size, packed, ids) if @reading.size.positive?
      rescue DataError => e
        yield
        @reading.request.refuse(e.message)
      end

      # `own` are the ids that the file gives its agents. The first `required` fields cannot be nil.
      def check_refs(engine, own: [], required: 0)
        @layouts.zip(@schema.fields).each_with_index do |(layout, slots), index|
          target = layout.field.target or next
          given = slots.to_a.select { |slot| @reading[slot] }
          next if given.empty?

          ids = Native::Packed.integers(engine.ids(target))
          known = Targets.new(target == @index ? (ids | own).sort : ids, optional: index >= required)
          given.each { |slot| check_ref(slot, known, @session.blueprint.populations.fetch(target)) }
        end
      end

      def check_ref(slot, known, target)
        ids = slot.series(@reading.fetch(slot)).to_a
        row = ids.index { |id| !known.id(id) } or return

        unknown = "#{target.name} has no #{target.lattice ? "cell" : "agent"} with the id #{ids[row]}"
        @reading.refuse(ids[row] ? unknown : "the value is missing; give an id of #{target.name}", row, slot)
      end

      # Yields the first row whose key an earlier one has, and where that one is.
      def find_repeat(keys)
        rows = {}
        keys.each_with_index { |key, row| yield row, @reading.where(rows[key]) if (rows[key] ||= row) != row }
      end
    end
  end
end
