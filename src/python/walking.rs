//! Goes through every part of a program's tree.

use super::syntax::{Action, Function, Kind, Node, Passed, Program, Statement};

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Statement(&'a Statement),
    Node(&'a Node),
}

impl<'a> Part<'a> {
    /// Itself and all that lies within it, with each part before its own parts.
    pub fn walk(self) -> impl Iterator<Item = Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            let part = open.pop()?;
            open.extend(part.children().into_iter().rev());
            Some(part)
        })
    }

    pub fn node(self) -> Option<&'a Node> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    pub fn children(self) -> Vec<Self> {
        match self {
            Self::Statement(statement) => of_action(&statement.action),
            Self::Node(node) => of_kind(&node.kind),
        }
    }
}

impl Program {
    /// The names in the targets of every `for` that lies in no function or class.
    pub fn loop_variables(&self) -> Vec<String> {
        let (mut names, mut open) = (vec![], block(&self.statements));
        while let Some(part) = open.pop() {
            let Part::Statement(Statement { action, .. }) = part else { continue };
            if let Action::For { target, .. } = action {
                names.extend(target.walk().filter_map(Node::name).map(String::from));
            }
            open.extend(part.children());
        }
        names
    }
}

impl Node {
    /// Itself and every expression within it.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        Part::Node(self).walk().filter_map(Part::node)
    }

    pub fn name(&self) -> Option<&str> {
        if let Kind::Name(name) = &self.kind { Some(name) } else { None }
    }

    /// The items of a list or a tuple, unless one of them is starred.
    pub fn items(&self) -> Option<&[Self]> {
        let (Kind::List(items) | Kind::Tuple(items)) = &self.kind else { return None };
        items.iter().all(|item| !matches!(item.kind, Kind::Starred(_))).then_some(items)
    }
}

fn nodes<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Vec<Part<'a>> {
    nodes.into_iter().map(Part::Node).collect()
}

fn block(statements: &[Statement]) -> Vec<Part<'_>> {
    statements.iter().map(Part::Statement).collect()
}

fn arguments(passed: &[Passed]) -> Vec<Part<'_>> {
    nodes(passed.iter().map(|one| &one.value))
}

fn scope(function: &Function) -> Vec<Part<'_>> {
    let defaults = function.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
    [nodes(defaults), block(&function.body)].concat()
}

fn of_kind(kind: &Kind) -> Vec<Part<'_>> {
    match kind {
        Kind::None
        | Kind::Ellipsis
        | Kind::Number(_)
        | Kind::Text(_)
        | Kind::Name(_)
        | Kind::Unmodelled(_) => vec![],
        Kind::Joined(items) | Kind::List(items) | Kind::Tuple(items) | Kind::Set(items) => {
            nodes(items)
        }
        Kind::Attribute(inner, _)
        | Kind::Starred(inner)
        | Kind::Unary(_, inner)
        | Kind::Named(_, inner)
        | Kind::Yield(inner) => nodes([&**inner]),
        Kind::Field { value: first, spec: second, .. } | Kind::Index(first, second) => {
            nodes([&**first, second])
        }
        Kind::Dict(entries) => {
            nodes(entries.iter().flat_map(|(key, value)| key.iter().chain([value])))
        }
        Kind::Call(callee, passed) => [nodes([&**callee]), arguments(passed)].concat(),
        Kind::Slice(parts) | Kind::Choice(parts) => nodes(&**parts),
        Kind::Binary(_, sides) => nodes(&**sides),
        Kind::Comparison(first, rest) => {
            nodes([&**first].into_iter().chain(rest.iter().map(|(_, node)| node)))
        }
        Kind::Function(function) => scope(function),
        Kind::Comprehension(function, items) => [nodes([&**items]), scope(function)].concat(),
        Kind::Class(body, bases) => [arguments(bases), scope(body)].concat(),
    }
}

fn of_action(action: &Action) -> Vec<Part<'_>> {
    match action {
        Action::Pass | Action::Break | Action::Continue | Action::Import(_) => vec![],
        Action::Assign { targets, value } => nodes(targets.iter().chain([value])),
        Action::Annotate { target, value, .. } | Action::Assert(target, value) => {
            nodes([target].into_iter().chain(value))
        }
        Action::Update { target, value, .. } => nodes([target, value]),
        Action::Delete(node) | Action::Evaluate(node) | Action::Return(node) => nodes([node]),
        Action::Gather(items) => nodes(items),
        Action::Raise(exception) => nodes(exception),
        Action::If { branches, otherwise } => {
            let branches = branches.iter().flat_map(|(test, body)| [nodes([test]), block(body)]);
            branches.flatten().chain(block(otherwise)).collect()
        }
        Action::While { condition, body, otherwise } => {
            [nodes([condition]), block(body), block(otherwise)].concat()
        }
        Action::For { target, items, body, otherwise } => {
            [nodes([target, items]), block(body), block(otherwise)].concat()
        }
        Action::With { manager, target, body } => {
            [nodes([manager]), nodes(target), block(body)].concat()
        }
        Action::Try { body, handlers, otherwise, finally } => {
            let handlers = handlers.iter().flat_map(|own| [nodes(&own.class), block(&own.body)]);
            [block(body), handlers.flatten().collect(), block(otherwise), block(finally)].concat()
        }
    }
}
