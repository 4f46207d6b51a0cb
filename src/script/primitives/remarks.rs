//! The primitives by which a library warns, charts and plots.

use super::arguments::read;
use super::runtime;
use crate::python::{Native, Outcome, Value, fail};
use crate::script::output::{Plot, PlotScales};
use crate::script::runtime::CodeOptimizer;

pub static REMARKS: &[Native] = &[
    Native("objection", 1..=1, |m, [reason, ..]| {
        m.text_of(reason).and_then(|reason| runtime(m)?.object(&reason)).map(|()| Value::None)
    }),
    Native("warn", 1..=1, |m, [text, ..]| {
        let text = m.text_of(text)?;
        runtime(m)?.warn(&format!("{text:.300}"));
        Ok(Value::None)
    }),
    Native("chart", 2..=2, |m, [name, number, ..]| {
        let (name, number) = (m.text_of(name)?, m.float(number)?);
        crate::script::training::chart(m.host()?, &name, number);
        Ok(Value::None)
    }),
    Native("note_optimizer", 2..=2, |m, [name, states, ..]| {
        let (name, states) = (format!("{:.40}", m.text_of(name)?), m.index(states)? as usize);
        runtime(m)?.record.optimizer.get_or_insert(CodeOptimizer { name, states });
        Ok(Value::None)
    }),
    Native("pass_over", 1..=1, |m, [name, ..]| {
        let name = format!("{:.60}", m.text_of(name)?);
        let names = &mut runtime(m)?.output.passed_over;
        names.extend((names.len() < 100 && !names.contains(&name)).then_some(name));
        Ok(Value::None)
    }),
    Native("scale_plot", 3..=3, |m, [least, greatest, rows_rise, ..]| {
        let [least, greatest] = [least, greatest].map(|end| match end {
            Value::None => Ok(None),
            _ => m.float(end).map(Some),
        });
        let scales =
            PlotScales { least: least?, greatest: greatest?, rows_rise: m.truth(rows_rise)? };
        if let Some(plot) = runtime(m)?.output.plots.last_mut() {
            plot.scales = scales;
        }
        Ok(Value::None)
    }),
    Native("plot", 6..=6, |m, [figure, kind, x, y, colours, label]| {
        const MAX_NUMBERS: usize = 1 << 20;
        let [x, y, colours] = [x, y, colours].map(|numbers| {
            m.items(numbers)?.into_iter().map(|number| m.float(number)).collect::<Outcome<Vec<_>>>()
        });
        let plot = Plot {
            figure: m.index(figure)? as usize,
            kind: read(m, kind)?,
            x: x?,
            y: y?,
            colours: colours?,
            label: format!("{:.80}", m.text_of(label)?),
            scales: PlotScales::default(),
        };
        let plots = &mut runtime(m)?.output.plots;
        plots.push(plot);
        if plots.len() > 1024
            || plots
                .iter()
                .map(|plot| plot.x.len() + plot.y.len() + plot.colours.len())
                .sum::<usize>()
                > MAX_NUMBERS
        {
            fail!(as Limit, "the code plots more than 1024 things or {MAX_NUMBERS} numbers, which is the limit");
        }
        Ok(Value::None)
    }),
];
