//! Walks the statements, keeping the variables and noting which expression gave which tensor.

use std::collections::BTreeMap;

use super::arguments::Arguments;
use super::graph::{Graph, Id};
use super::value::Value;
use super::{library, modules};
use crate::error::{Result, Span, refuse};
use crate::frameworks::Rules;
use crate::frameworks::python::syntax::{Action, Function, Kind, Node, Passed, Statement};

/// Functions can call each other, so work and depth are counted as the code is walked.
const MAX_WORK: usize = 1 << 21;
const MAX_DEPTH: usize = 96;

type Keywords = Vec<(String, Value)>;

/// What the code did, for naming its tensors and finding them in the text.
#[derive(Default)]
pub struct Record {
    /// Each variable that ends up holding a tensor.
    pub variables: Vec<(String, Id)>,
    /// Every expression whose value is a tensor.
    pub expressions: Vec<(Span, Id)>,
    /// Each statement that gave a tensor to a variable, or was one by itself.
    pub statements: Vec<(Span, Id)>,
    /// The last of those, and its variable.
    pub last: Option<(Id, Option<String>)>,
    /// The functions and methods that it called, without their modules.
    pub calls: Vec<String>,
}

pub fn interpret<'a>(statements: &[Statement], graph: &'a Graph<'a>) -> Result<Record> {
    let given = graph.given.iter().enumerate().map(|(i, given)| (given.name.into(), Id(i).into()));
    let mut interpreter = Interpreter {
        graph,
        scopes: vec![given.collect()],
        record: Record::default(),
        work: 0,
        depth: 0,
        statement: Span::default(),
    };
    interpreter.run(statements)?;
    let Interpreter { mut record, mut scopes, .. } = interpreter;
    let tensor =
        |(name, value)| if let Value::Tensor(id) = value { Some((name, id)) } else { None };
    record.variables = scopes.swap_remove(0).into_iter().filter_map(tensor).collect();
    Ok(record)
}

struct Interpreter<'a> {
    graph: &'a Graph<'a>,
    /// The code's own variables, and then those of each function that is under way.
    scopes: Vec<BTreeMap<String, Value>>,
    record: Record,
    work: usize,
    depth: usize,
    statement: Span,
}

impl Interpreter<'_> {
    /// Gives what a `return` gave.
    fn run(&mut self, statements: &[Statement]) -> Result<Option<Value>> {
        for (i, statement) in statements.iter().enumerate() {
            self.statement = statement.span;
            let is_last = i + 1 == statements.len();
            if let returned @ Some(_) =
                self.execute(statement, is_last).map_err(|error| error.within(statement.span))?
            {
                return Ok(returned);
            }
        }
        Ok(None)
    }

    fn execute(
        &mut self,
        Statement { action, span }: &Statement,
        is_last: bool,
    ) -> Result<Option<Value>> {
        match action {
            Action::Import(names) => {
                for (name, path) in names {
                    self.bind(name, library::at_path(&modules::shortened(path)));
                }
            }
            Action::Assign { targets, value } => {
                let value = self.evaluate(value)?;
                self.statement = *span;
                targets.iter().try_for_each(|target| self.assign(target, &value))?;
            }
            Action::Update { target, value } => match (self.evaluate(value)?, &target.kind) {
                (Value::Tensor(new), Kind::Name(name)) if self.has_views() => {
                    self.update(name, new)?
                }
                (value, _) => self.assign(target, &value)?,
            },
            Action::Block(body) => return self.run(body),
            Action::Return(value) if self.scopes.len() > 1 => {
                return self.evaluate(value).map(Some);
            }
            // As in a notebook, an expression at the very end is the result.
            Action::Evaluate(value) | Action::Return(value) => {
                if let Value::Tensor(id) = self.evaluate(value)? {
                    self.record.statements.push((*span, id));
                    let is_new = self.graph.nodes.borrow()[id.0].variable.is_none();
                    if is_last && is_new && self.scopes.len() == 1 {
                        self.record.last = Some((id, None));
                    }
                }
            }
        }
        Ok(None)
    }

    fn has_views(&self) -> bool {
        matches!(self.graph.library, Rules::Numpy | Rules::Pytorch)
    }

    fn bind(&mut self, name: &str, value: Value) {
        match &value {
            Value::Tensor(_) if name == "_" => {}
            &Value::Tensor(id) => {
                self.graph.nodes.borrow_mut()[id.0].variable.get_or_insert(name.into());
                self.record.statements.push((self.statement, id));
                if self.scopes.len() == 1 {
                    self.record.last = Some((id, Some(name.into())));
                }
            }
            Value::Partial(layer) => {
                for (keyword, weights) in &layer.keywords {
                    if let Value::Tensor(id) = weights {
                        self.graph.nodes.borrow_mut()[id.0]
                            .variable
                            .get_or_insert(format!("{name}_{keyword}"));
                    }
                }
            }
            _ => {}
        }
        self.scopes.last_mut().expect("there is a scope").insert(name.into(), value);
    }

    /// Changes a variable's tensor in place, so that every name for it sees the change.
    fn update(&mut self, name: &str, new: Id) -> Result<()> {
        let Value::Tensor(old) = self.look_up(name)? else {
            self.bind(name, new.into());
            return Ok(());
        };
        if self.graph.shape(new) != self.graph.shape(old) {
            refuse!("{name} cannot change its shape in place; write {name} = {name} + …");
        }
        let new = match self.graph.dtype(old) {
            own if crate::ops::category(own) < crate::ops::category(self.graph.dtype(new)) => {
                refuse!(
                    "{name} holds {own}, and cannot take a result of {} in place",
                    self.graph.dtype(new)
                )
            }
            own => self.graph.cast(new, own)?,
        };
        self.overwrite(name, old, new)?;
        self.bind(name, new.into());
        Ok(())
    }

    fn overwrite(&mut self, name: &str, old: Id, new: Id) -> Result<()> {
        let base = |id: Id| self.graph.nodes.borrow()[id.0].base;
        for (other, value) in self.scopes.iter_mut().flatten() {
            match value {
                Value::Tensor(id) if *id == old => *id = new,
                Value::Tensor(id) if base(*id) == base(old) => {
                    refuse!(as Unmodelled, "{name} may share its memory with {other}, so a change in place could change both; make a copy first")
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn assign(&mut self, target: &Node, value: &Value) -> Result<()> {
        self.graph.span.set(self.statement);
        match &target.kind {
            Kind::Name(name) => self.bind(name, value.clone()),
            Kind::List { items: targets, .. } => {
                let mut values = if let Value::Unusable(_) = value {
                    vec![value.clone(); targets.len()]
                } else {
                    self.graph.items(value)?
                };
                if let Some(at) =
                    targets.iter().position(|target| matches!(target.kind, Kind::Starred(_)))
                    && let Some(count) = (values.len() + 1).checked_sub(targets.len())
                {
                    let rest = Value::tuple(values.drain(at..at + count));
                    values.insert(at, rest);
                }
                if values.len() != targets.len() {
                    refuse!(
                        "there are {} names on the left, and {} values on the right",
                        targets.len(),
                        values.len()
                    );
                }
                targets
                    .iter()
                    .zip(&values)
                    .try_for_each(|(target, value)| self.assign(target, value))?;
            }
            Kind::Starred(target) => self.assign(target, value)?,
            Kind::Index(base, index) => match (&base.kind, self.evaluate(base)?) {
                (Kind::Name(_), Value::Tensor(_))
                    if matches!(self.graph.library, Rules::Jax | Rules::Tensorflow) =>
                {
                    refuse!("{}'s tensors cannot be changed in place", self.graph.library.title())
                }
                (Kind::Name(name), Value::Tensor(x)) => {
                    let index = self.evaluate(index)?;
                    self.graph.span.set(self.statement);
                    self.update(name, self.graph.with_cells(x, &index, value)?)?;
                }
                _ => refuse!("only the cells of a tensor in a variable can be assigned to"),
            },
            Kind::Attribute(_, name) if name == "requires_grad" => {}
            _ => refuse!("this cannot be assigned to; use a plain name"),
        }
        Ok(())
    }

    fn look_up(&self, name: &str) -> Result<Value> {
        let visible = || [self.scopes.last(), self.scopes.first()].into_iter().flatten();
        if let Some(value) = visible()
            .find_map(|scope| scope.get(name))
            .cloned()
            .or_else(|| library::without_import(name))
        {
            return Ok(value);
        }
        let hint =
            match library::nearest(name, visible().flat_map(BTreeMap::keys).map(String::as_str)) {
                _ if name == "self" => {
                    ". There are no classes here: make its tensors plain variables".into()
                }
                Some(near) => format!(". Did you mean {near}?"),
                None => String::new(),
            };
        refuse!("{name:.40} has no value yet{hint}")
    }

    fn evaluate(&mut self, node: &Node) -> Result<Value> {
        (self.work, self.depth) = (self.work + 1, self.depth + 1);
        // An open call takes as much of the stack again as an expression does.
        let value = match self.work > MAX_WORK || self.depth + self.scopes.len() > MAX_DEPTH {
            true => Err(crate::Error::new(
                "the code's functions call each other too often or too deeply",
            )
            .of_kind(crate::ErrorKind::Limit)),
            false => self.value_of(node),
        };
        self.depth -= 1;
        let value = value
            .and_then(|value| value.weight().map(|weight| self.work += weight).map(|()| value));
        if let Ok(Value::Tensor(id)) = value {
            self.record.expressions.push((node.span, id));
        }
        value.map_err(|error| error.within(node.span))
    }

    fn values_of(&mut self, nodes: &[Node]) -> Result<Vec<Value>> {
        let mut values = vec![];
        for node in nodes {
            self.spread_into(&mut values, node)?;
        }
        Ok(values)
    }

    fn spread_into(&mut self, values: &mut Vec<Value>, node: &Node) -> Result<()> {
        match &node.kind {
            Kind::Starred(items) => values.extend(self.graph.items(&self.evaluate(items)?)?),
            _ => values.push(self.evaluate(node)?),
        }
        Ok(())
    }

    fn value_of(&mut self, node: &Node) -> Result<Value> {
        // Operands come first, so that the steps made after them point at this expression.
        let at_this = |interpreter: &Self| {
            interpreter.graph.span.set(node.span);
            interpreter.graph
        };
        match &node.kind {
            Kind::None => Ok(Value::None),
            Kind::Ellipsis => Ok(Value::Ellipsis),
            Kind::Number(number) => Ok(Value::Number(*number)),
            Kind::Text(text) => Ok(Value::Text(text.clone())),
            Kind::Function(function) => Ok(Value::Function(function.clone())),
            Kind::Name(name) => self.look_up(name),
            Kind::Starred(_) => refuse!("* unpacks only into a call or a list"),
            Kind::List { items, is_tuple } => {
                Ok(Value::List { items: self.values_of(items)?.into(), is_tuple: *is_tuple })
            }
            Kind::Named(name, value) => self.evaluate(value).inspect(|value| {
                self.scopes
                    .last_mut()
                    .into_iter()
                    .for_each(|scope| drop(scope.insert(name.clone(), value.clone())))
            }),
            Kind::Attribute(base, name) => {
                self.evaluate(base).and_then(|base| library::attribute(at_this(self), &base, name))
            }
            Kind::Unary(symbol, operand) => {
                self.evaluate(operand).and_then(|operand| at_this(self).prefix(symbol, &operand))
            }
            Kind::Binary(symbol @ ("and" | "or"), operands) => {
                let first = self.evaluate(&operands[0])?;
                if self.graph.is_true(&first)? == (*symbol == "or") {
                    Ok(first)
                } else {
                    self.evaluate(&operands[1])
                }
            }
            Kind::Binary(symbol, operands) => {
                let (a, b) = (self.evaluate(&operands[0])?, self.evaluate(&operands[1])?);
                at_this(self).infix(symbol, &a, &b)
            }
            Kind::Choice(parts) => {
                let condition = self.evaluate(&parts[1])?;
                self.evaluate(&parts[if self.graph.is_true(&condition)? { 0 } else { 2 }])
            }
            Kind::Range(parts) => {
                let mut range = [None; 3];
                for (bound, part) in range.iter_mut().zip(parts.iter()) {
                    let value = self.evaluate(part)?;
                    *bound = (!matches!(value, Value::None))
                        .then(|| self.graph.whole(&value))
                        .transpose()?;
                }
                Ok(Value::Range(range))
            }
            Kind::Index(base, index) => match (self.evaluate(base)?, self.evaluate(index)?) {
                (Value::Partial(at), index) if at.path == "Tensor.at" => {
                    Ok(Value::partial("Tensor.at", vec![at.leading[0].clone(), index], vec![]))
                }
                (base, index) => at_this(self).subscript(&base, &index),
            },
            Kind::Call(callee, passed) => self.call_at(node.span, callee, passed),
        }
    }

    fn call_at(&mut self, span: Span, written: &Node, passed: &[Passed]) -> Result<Value> {
        let callee = self.evaluate(written)?;
        if library::only_shows(&callee) {
            return Ok(Value::None);
        }
        let (mut positional, mut keywords) = (vec![], vec![]);
        for Passed { keyword, value, .. } in passed {
            match keyword.as_str() {
                "" => self.spread_into(&mut positional, value)?,
                _ => keywords.push((keyword.clone(), self.evaluate(value)?)),
            }
        }
        self.graph.span.set(span);
        let result = self.call(&callee, positional, keywords)?;
        // PyTorch's methods that end in _ change their tensor.
        if let (Kind::Attribute(base, method), &Value::Tensor(new)) = (&written.kind, &result)
            && let Kind::Name(name) = &base.kind
            && method.ends_with('_')
            && matches!(self.look_up(name)?, Value::Tensor(old) if old != new)
        {
            self.update(name, new)?;
        }
        Ok(result)
    }

    fn call(
        &mut self,
        callee: &Value,
        mut positional: Vec<Value>,
        mut keywords: Keywords,
    ) -> Result<Value> {
        let (path, is_partial) = match callee {
            Value::Function(function) => return self.enter(function, positional, keywords),
            Value::Path(path) => (path, false),
            Value::Partial(partial) => {
                positional.splice(0..0, partial.leading.iter().cloned());
                keywords.extend(partial.keywords.iter().cloned());
                (&partial.path, true)
            }
            other => return other.not("a function"),
        };
        self.record.calls.push(modules::bare(path).into());
        let first = |positional: &[Value]| positional.first().cloned().unwrap_or(Value::None);
        // These are the functions that take functions.
        match (path.as_str(), is_partial) {
            ("jax.jit" | "tf.function" | "torch.compile" | "np.vectorize", _) => {
                Ok(first(&positional))
            }
            ("jax.grad" | "jax.value_and_grad", false) => {
                Ok(Value::partial(path, vec![first(&positional)], vec![]))
            }
            ("jax.grad" | "jax.value_and_grad" | "jax.vjp", _) => {
                let function = first(&positional);
                let result =
                    self.call(&function, positional.into_iter().skip(1).collect(), keywords)?;
                let y = self.graph.tensor(&result, Rules::Jax, None)?;
                self.graph.backward.set(Some((y, None)));
                Ok(match path.as_str() {
                    "jax.grad" => Value::GRADIENT,
                    "jax.vjp" => Value::tuple([
                        result,
                        Value::partial("Tensor.backward", vec![y.into()], vec![]),
                    ]),
                    _ => Value::tuple([result, Value::GRADIENT]),
                })
            }
            ("nn.Sequential" | "keras.Sequential" | "keras.models.Sequential", false) => {
                let layers = if let [list @ Value::List { .. }] = &positional[..] {
                    list.clone()
                } else {
                    Value::tuple(positional)
                };
                Ok(Value::partial("nn.Sequential", vec![layers], vec![]))
            }
            ("nn.Sequential", true) => {
                let input = positional.get(1).cloned().unwrap_or(Value::None);
                self.graph
                    .items(&positional[0])?
                    .iter()
                    .try_fold(input, |x, layer| self.call(layer, vec![x], vec![]))
            }
            _ => self.call_library(Arguments::new(self.graph, path, positional, keywords)),
        }
    }

    /// With PyTorch's `inplace=True`, a function also changes its input.
    fn call_library(&mut self, mut arguments: Arguments) -> Result<Value> {
        // A layer keeps the flag until it is called.
        if arguments.path.starts_with("nn.") {
            return library::call(self.graph, arguments);
        }
        let is_positional = arguments.name() == "relu" && arguments.positional.len() == 2;
        let flag = if is_positional {
            arguments.positional.pop_back()
        } else {
            arguments.keyword("inplace")
        };
        let is_in_place = flag.map_or(Ok(false), |flag| self.graph.is_true(&flag))?;
        let input = arguments.positional.front().cloned().filter(|_| is_in_place);
        let result = library::call(self.graph, arguments)?;
        if let (Some(Value::Tensor(old)), &Value::Tensor(new)) = (input, &result)
            && new != old
        {
            self.overwrite("its input", old, new)?;
        }
        Ok(result)
    }

    fn enter(
        &mut self,
        function: &Function,
        positional: Vec<Value>,
        mut keywords: Keywords,
    ) -> Result<Value> {
        let (mut positional, mut scope) = (positional.into_iter(), BTreeMap::new());
        for (name, usual) in &function.parameters {
            let by_name = keywords.iter().position(|(keyword, _)| keyword == name);
            let value =
                match (positional.next().or_else(|| Some(keywords.remove(by_name?).1)), usual) {
                    (Some(value), _) => value,
                    (None, Some(usual)) => self.evaluate(usual)?,
                    (None, None) => refuse!("this function needs its {name}"),
                };
            scope.insert(name.clone(), value);
        }
        if positional.next().is_some() || !keywords.is_empty() {
            refuse!(
                "this function takes {} arguments, and is given others too",
                function.parameters.len()
            );
        }
        let (statement, span) = (self.statement, self.graph.span.get());
        self.scopes.push(scope);
        let returned = self.run(&function.body);
        self.scopes.pop();
        self.statement = statement;
        self.graph.span.set(span);
        Ok(returned?.unwrap_or(Value::None))
    }
}
